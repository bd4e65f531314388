import { connectPage, servedBy } from '../panel.ts';
import type { Project } from '../project.ts';

/** The API of the build that the project runs, through `belay serve`. A call that fails throws. */
export async function openApi(project: Project) {
  const panel = await servedBy(project.spawn('serve', '--port=0', '--json'));
  const page = await connectPage(panel);
  return {
    async call(name: string, input: object = {}) {
      const { value, problem } = await page.call(name, input);
      if (problem) throw new Error(`${name} failed: ${problem.message}`);
      return value;
    },
    async [Symbol.asyncDispose]() {
      page[Symbol.dispose]();
      await panel[Symbol.asyncDispose]();
    },
  };
}
