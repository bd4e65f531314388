import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { quote } from 'shell-quote';
import type { Policy } from '#main/system/sandbox/sandbox.ts';
import type { WorkspaceFolders } from '../workspace/layout.ts';

export const writingGitVerbs =
  'push checkout restore reset stash clean switch commit add rm mv merge rebase cherry-pick revert pull am'.split(' ');

/** Matches such a verb and its arguments, where they only read. Both bash and JavaScript take this syntax. */
export const onlyReads =
  '^stash (list|show)( |$)|^[a-z-]+ (-h|--help)$|^clean( -[dfqxX]+)* (-[dfqxX]*n[dfqxX]*|--dry-run)( |$)|^(commit|add|rm|mv) --dry-run( |$)';

// Not the agents' own deny rules: those throw away every other command of the same call, and some answer with pages of rules.
const script = (gitDir: string): string => `#!/usr/bin/env bash
while IFS= read -r git; do [ "$git" -ef "$0" ] || break; done <<<"$(type -ap git)"
words=("$@") at=0
while [[ \${words[at]} == -* ]]; do
  case \${words[at]} in -C | -c | --git-dir | --work-tree | --namespace | --config-env) ((at++)) ;; esac
  ((at++))
done
reads='${onlyReads}'
case \${words[at]} in ${writingGitVerbs.join(' | ')})
  # A repository that a test has made is free to change.
  if ! [[ \${words[*]:at} =~ $reads ]] &&
    [ "$("$git" "\${words[@]:0:at}" rev-parse --absolute-git-dir 2>/dev/null)" -ef ${quote([gitDir])} ]; then
    echo "git \${words[at]} is refused: git is read-only here, and Belay makes the commits. To undo an edit: git show HEAD:PATH > PATH" >&2
    exit 1
  fi
esac
exec "$git" "$@"
`;

/** Leads an agent's PATH with a `git` that refuses in one line to change the workspace. It is no wall: the read-only git directory is. */
export function withGitGuard(policy: Policy, { bin, gitDir }: Pick<WorkspaceFolders, 'bin' | 'gitDir'>): Policy {
  const folder = join(bin, '.for-agent');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'git'), script(gitDir), { mode: 0o755 });
  return { ...policy, env: { ...policy.env, PATH: [folder, policy.env.PATH].join(delimiter) } };
}
