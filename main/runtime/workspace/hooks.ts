export const hooks: Record<string, string> = {
  'pre-push': `#!/bin/sh
echo "Belay: pushing is disabled in this workspace. The user pushes from their own repository, after review." >&2
exit 1
`,
  'post-checkout': `#!/bin/sh
echo "$(date -u +%Y-%m-%dT%H:%M:%SZ) checkout $2" >>"$(git rev-parse --git-dir)/checkouts.log"
`,
};
