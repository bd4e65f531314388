/** What Chromium is called on a PATH. The specs use it for the panel, and for everything where there is no Electron. */
export const chromiumNames = ['chromium', 'chromium-browser', 'google-chrome'];
