import { Project } from './project.ts';

export const realTest = 'bash tools/all.sh';

/** Its tests are run in a way that only its README tells. */
export function undetectedProject() {
  return new Project({
    'package.json': null,
    'test/zero.test.js': null,
    'test/sum.test.sh': '[ $((1 + 1)) = 2 ]\n',
    'tools/all.sh': 'for file in test/*.test.sh; do bash "$file" || exit; done\n',
    'README.md': `Test with \`${realTest}\`.\n`,
  });
}
