import { basename } from 'node:path';
import type { Plugin } from 'vite';

// Changes to @pierre/diffs, which has no options for them. Together they halve the cost of a frame of scrolling.
const patches = [
  {
    // A line that is decoded anew for each frame looks changed, so every line on screen is drawn again.
    file: 'hastLinesTransport.js',
    from: /retain: false/,
    to: 'retain: true',
  },
  {
    // A file that has only begun to come into view would get a whole screenful of lines.
    file: 'VirtualizedFileDiff.js',
    from: /Math\.max\(bottom - top, 0\)/,
    to: 'Math.max(Math.min(bottom, fileTop + fileHeight) - Math.max(top, fileTop), 0)',
  },
  {
    // A third of all tokens have the text's own colour, in the themes of `diff-look.ts`, and need no element.
    file: 'renderTokenLines',
    from: /function createTokenSpan\(token, style, text, .*{/,
    to: `$& if (style === '--diffs-token-light:#0E1116;--diffs-token-dark:#F0F3F6') return { type: 'text', value: text };`,
  },
  {
    // Their variables make Chromium work out each token's style three times. `diff-look.ts` has plain ones.
    file: 'style.js',
    from: /(::highlight\(diffs-search-\w+\)\{[^}]+\})+/,
    to: '',
  },
];

export const patchedDiffViewer: Plugin = {
  name: 'patched-diff-viewer',
  transform(code, id) {
    const patch = id.includes('/@pierre/diffs/') && patches.find(({ file }) => basename(id).startsWith(file));
    if (!patch) return null;
    if (!patch.from.test(code)) this.error(`The patch for ${patch.file} no longer fits. Mend it or drop it.`);
    return code.replace(patch.from, patch.to);
  },
};
