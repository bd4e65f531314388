import type { Ecosystem } from './ecosystem.ts';
import { inThrowawayProject, urlsIn, type Host } from './host.ts';
import { gatheringReports, hasJvmTests, jvmCode, testClasses, lendWrappersCopy } from './java.ts';

const test = 'gradle --no-daemon --offline --continue --no-build-cache test';
const wrapperSettings = 'gradle/wrapper/gradle-wrapper.properties';

// Gradle has no task that only downloads. What the tests need must arrive, or they would later blame being offline.
const download =
  'allprojects { p -> p.tasks.register("belayDownload") { doLast { p.configurations.findAll { it.canBeResolved }.each { c -> c.incoming.artifactView { lenient(!(c.name in ["testCompileClasspath", "testRuntimeClasspath"])) }.files.files } } } }';

const printRepositories =
  'pluginManagement { repositories { [mavenCentral(), gradlePluginPortal(), google()].each { println "repository " + it.url } } }\n';

export const gradle: Ecosystem = {
  code: jvmCode,
  marker: /^(build|settings)\.gradle(\.kts)?$/,
  manifests: /(^|\/)((build|settings)\.gradle(\.kts)?|libs\.versions\.toml|gradle\.(properties|lockfile))$/,
  runs: /\bgradlew?\b/,

  async detect({ paths }) {
    if (!paths.some((path) => gradle.marker.test(path))) return null;
    const script = '"$TMPDIR/download.gradle"';
    return {
      setup: `echo '${download}' >${script} && gradle --no-daemon --quiet -Dorg.gradle.configuration-cache=false --init-script ${script} belayDownload`,
      tests: [gatheringReports(test, '*/build/test-results/*/TEST-*.xml')],
      hasTests: hasJvmTests(paths),
    };
  },

  narrow(command, { files }) {
    // A filter fails in each subproject where it finds nothing.
    const classes = files.every((path) => path.startsWith('src/test/')) && testClasses(files);
    const only = classes ? classes.map((name) => ` --tests ${name}`).join('') : '';
    return only && command.includes(`; ${test};`) ? command.replace(test, test.replace(/test$/, `:test${only}`)) : null;
  },

  async pinTools(toolchain, { paths, read }) {
    if (paths.includes(wrapperSettings)) lendWrappersCopy(toolchain, 'gradle', await read(wrapperSettings), '.gradle');
  },

  registry: async (host, _, inUse) => ({ urls: inUse ? await host.remembered('gradle', () => askDefaults(host)) : [] }),
};

function askDefaults(host: Host): Promise<string[]> {
  return inThrowawayProject({ 'settings.gradle': printRepositories }, async (cwd) => {
    const answer = await host.ask('gradle', ['--no-daemon', '--offline', '--quiet', 'help'], {
      cwd,
      timeout: 120_000,
    });
    return urlsIn(answer.match(/^repository .*/gm)?.join(' ') ?? '');
  });
}
