/** The one-time step that a platform's sandbox needs before it can open. Only Windows has one. */
export async function installSandbox(platform = process.platform): Promise<void> {
  if (platform === 'win32') await (await import('./windows/install.ts')).installWindowsSandbox();
}
