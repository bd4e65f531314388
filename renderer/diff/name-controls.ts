const names: Record<string, string> = {
  '[data-expand-button]': 'Show more lines',
  '[data-utility-button]': 'Comment on this line',
};

const watched = new WeakSet<ShadowRoot>();

/** The viewer draws icon buttons with no name, and controls that the keyboard cannot reach. This repairs them as they appear. */
export function nameControls({ shadowRoot: root }: HTMLElement): void {
  if (!root || watched.has(root)) return;
  watched.add(root);
  const repair = (): void => {
    // Long lines scroll sideways.
    for (const code of root.querySelectorAll<HTMLElement>('[data-code]:not([tabindex])')) code.tabIndex = 0;
    for (const [selector, name] of Object.entries(names)) {
      for (const control of root.querySelectorAll<HTMLElement>(`${selector}:not([aria-label])`)) {
        control.ariaLabel = name;
        control.tabIndex = 0;
        if (control.tagName !== 'BUTTON')
          control.onkeydown = ({ key }) => (key === 'Enter' ? control.click() : undefined);
      }
    }
  };
  new MutationObserver(repair).observe(root, { childList: true, subtree: true });
  repair();
}
