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
    [data-code]:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
    /* The light theme's comments are too faint on a tinted line. */
    [data-line] span[style*='light:#66707B'] { --diffs-token-light: #4b535d !important; }

    /* Room for the mark of a caught mutant. */
    [data-line] { padding-inline-end: 26px; }
    [data-diffs-header] { background: light-dark(#f8f8fa, #191a1e); }

    /* Chromium 130 cannot work out the viewer's own colours for changed words, and draws none. */
    :host { --diffs-bg-addition-emphasis-override: light-dark(#abe6b9, #0a4a1e); --diffs-bg-deletion-emphasis-override: light-dark(#ffc1bc, #6e1a1d); }

    /* The viewer's own rules for these use variables, which cost two thirds of the time that it takes to style a line. */
    [data-line] span:not([data-diff-span], [style*='-font-'], [style*='-decoration'], [style*='-bg']) {
      font-weight: inherit; font-style: inherit; text-decoration: none; background-color: transparent;
    }
    ::highlight(diffs-search-match) { color: #000000; background-color: #ffff54; }
    ::highlight(diffs-search-current) { color: #ffffff; background-color: #0067b1; }`,
} as const;
