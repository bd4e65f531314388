/** Shared by the review and by the edits in a transcript. These two themes keep their contrast on tinted lines. */
export const diffLook = {
  theme: { light: 'github-light-high-contrast', dark: 'github-dark-high-contrast' },
  lineDiffType: 'word-alt',
  // WebAssembly would need a looser content security policy.
  preferredHighlighter: 'shiki-js',
  unsafeCSS: `
    :host { --diffs-light-bg: #ffffff !important; --diffs-dark-bg: #141518 !important; }
    :host { --diffs-modified-color-override: light-dark(#4f4bcf, #a3a6ff); --diffs-bg-selection-override: light-dark(#b9b8f7, #3b3a8c); }
    [data-overflow=wrap] [data-code] { scrollbar-width: none; }
    [data-code]::-webkit-scrollbar-thumb { background-color: light-dark(#a0a3ae, #5c5f6a) !important; }
    [data-diffs-header] { background: light-dark(#f8f8fa, #191a1e); }`,
} as const;
