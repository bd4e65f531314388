import { readFileSync } from 'node:fs';

/** The most memory that the renderer process has had resident, in MB. */
export async function peakMemory(app) {
  const pid = await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.getOSProcessId());
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

/** The wall-clock time of the first frame in which `condition`, an expression, holds. It is taken inside the page. */
export function frameWhen(page, condition: string): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    const look = () => (${condition} ? setTimeout(() => resolve(Date.now())) : requestAnimationFrame(look));
    requestAnimationFrame(look);
  })`);
}
