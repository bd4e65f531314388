import type { ChangedFile, Risk } from '#shared/api/review.ts';
import { riskFirst, riskOrder } from '#shared/policy/risks.ts';

type File = Omit<ChangedFile, 'risks' | 'generated'>;

export interface RiskContext {
  isTest: (path: string) => boolean;
  /** A knowledge card: once merged, it could brief every later agent. */
  isCard: (path: string) => boolean;
  /** What the green gates found had moved, each beginning with its path where it has one. */
  yardstick: string[];
  /** The paths of the doubts about tests. */
  doubtedTests: string[];
}

const byPath: [Risk, RegExp][] = [
  [
    'ci',
    /^\.(github\/(workflows|actions)|circleci|buildkite|ci)\/|(^|\/)(\.gitlab-ci\.yml|\.travis\.yml|Jenkinsfile|azure-pipelines\.yml|bitbucket-pipelines\.yml)$/,
  ],
  [
    // A folder with a HEAD in it can be a bare repository, whose settings run when git is used there.
    'hooks',
    /(^|\/)(\.husky|\.githooks|\.hooks)\/|(^|\/)(\.?lefthook(-local)?\.\w+|\.pre-commit-config\.yaml|\.gitattributes|\.gitmodules|\.lfsconfig|\.envrc|HEAD)$|^\.vscode\/(tasks|settings)\.json$/,
  ],
  [
    'agent_settings',
    /(^|\/)\.(belay|opencode|claude|codex|gemini|cursor)\/|(^|\/)(belay\.toml|opencode\.jsonc?|\.mcp\.json|\.cursorrules|(AGENTS|CLAUDE|GEMINI)\.md|copilot-instructions\.md)$/,
  ],
  [
    'dependencies',
    /(^|\/)(package\.json|\.npmrc|\.yarnrc(\.yml)?|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*\.txt|Cargo\.toml|build\.rs|go\.mod|Gemfile|pom\.xml|build\.gradle(\.kts)?)$/,
  ],
  ['secret', /(^|\/)(\.env(\.(?!example|sample|template)[^/]+)?|id_(rsa|ed25519|ecdsa)|[^/]+\.(p12|pfx))$/],
];

const generated =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lockb?)$|\.(min\.(js|css)|bundle\.js|map|pb\.go|generated\.\w+)$|_pb2\.py$|(^|\/)(dist|vendor|node_modules|__generated__)\//;

function risksOf(file: File, { isTest, isCard, yardstick, doubtedTests }: RiskContext): Risk[] {
  const { path, oldPath, status, before, after, removed, binary } = file;
  const found: (Risk | false)[] = [
    yardstick.some((moved) => moved.startsWith(`${path} `) || moved.startsWith(`${oldPath} `)) && 'yardstick',
    (doubtedTests.includes(path) || doubtedTests.includes(oldPath)) && 'yardstick',
    // Lines added to a test file are what every task does. Lines taken away are how a test is weakened.
    isTest(oldPath) && status !== 'added' && (removed > 0 || status !== 'modified' || binary) && 'tests',
    ...byPath.map(([risk, pattern]) => (pattern.test(path) || pattern.test(oldPath)) && risk),
    (isCard(path) || isCard(oldPath)) && 'agent_settings',
    after?.mode === '100755' && before?.mode !== '100755' && 'executable',
    after?.mode === '120000' && 'symlink',
    after?.mode === '160000' && 'dependencies',
    binary && after !== null && 'binary',
  ];
  return riskOrder.filter((risk) => found.includes(risk));
}

export function rankFiles(files: File[], context: RiskContext): ChangedFile[] {
  return riskFirst(
    files.map((file) => ({ ...file, risks: risksOf(file, context), generated: generated.test(file.path) })),
  );
}
