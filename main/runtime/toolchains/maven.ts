import { join } from 'node:path';
import type { Ecosystem } from './ecosystem.ts';
import { inThrowawayProject, urlsIn, type Host } from './host.ts';
import { gatheringReports, hasJvmTests, jvmCode, testClasses, lendWrappersCopy } from './java.ts';
import { quoted } from './shell.ts';

const test = 'mvn --batch-mode --offline --fail-at-end test';
const wrapperSettings = '.mvn/wrapper/maven-wrapper.properties';

/** Maven takes the password of the sandbox's proxy only from a settings file. */
const withProxy = (program: string): string => `
case "$HTTPS_PROXY" in *@*) ;; *) exec ${program} "$@" ;; esac
address=\${HTTPS_PROXY##*@} login=\${HTTPS_PROXY%@*}
login=$(bash -c 'printf %b "\${1//%/\\\\x}"' - "\${login#*//}")
settings="\${TMPDIR:-/tmp}/maven-proxy.xml"
echo "<settings><proxies><proxy><id>sandbox</id><protocol>https</protocol><host>\${address%:*}</host><port>\${address##*:}</port><username>\${login%:*}</username><password>\${login##*:}</password></proxy></proxies></settings>" >"$settings"
exec ${program} --global-settings "$settings" "$@"`;

export const maven: Ecosystem = {
  code: jvmCode,
  marker: /^pom\.xml$/,
  manifests: /(^|\/)pom\.xml$/,
  runs: /\bmvn\b/,

  async detect({ paths }) {
    if (!paths.includes('pom.xml')) return null;
    return {
      // Maven fetches what runs the tests only once it has a test to run. Whether they pass is not setup's business.
      setup: 'mvn --batch-mode --quiet -Dmaven.compiler.failOnError=false -Dmaven.test.failure.ignore test',
      tests: [gatheringReports(test, '*/surefire-reports/TEST-*.xml')],
      hasTests: hasJvmTests(paths),
    };
  },

  narrow(command, { files }) {
    const classes = testClasses(files)?.join(',');
    const only = `-Dtest=${classes} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false`;
    return classes && command.includes(`; ${test};`) ? command.replace(test, `${test} ${only}`) : null;
  },

  async pinTools(toolchain, { paths, read }) {
    if (paths.includes(wrapperSettings)) lendWrappersCopy(toolchain, 'mvn', await read(wrapperSettings), '.m2');
    const program = toolchain.links.mvn ?? toolchain.programs.mvn;
    if (!program) return;
    delete toolchain.links.mvn;
    toolchain.standIns.mvn = withProxy(quoted(program));
  },

  registry: async (host, _, inUse) => ({ urls: inUse ? await host.remembered('mvn', () => askDefaults(host)) : [] }),
};

/** Offline and with nothing downloaded, Maven names the repository that it would have asked. */
function askDefaults(host: Host): Promise<string[]> {
  return inThrowawayProject({ 'settings.xml': '<settings/>' }, async (cwd) => {
    const args = [
      '--batch-mode',
      '--offline',
      '--settings=settings.xml',
      `-Dmaven.repo.local=${join(cwd, 'none')}`,
      'a:b:1:c',
    ];
    const answer = await host.ask('mvn', args, { cwd, timeout: 60_000 });
    return urlsIn(answer.match(/Cannot access \S+ \(\S+\)/g)?.join(' ') ?? '');
  });
}
