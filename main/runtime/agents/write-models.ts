// `npm run models` copies the list that is built into OpenCode to models.json. Run it after upgrading OpenCode.
import { writeFileSync } from 'node:fs';
import { askOpenCodeForModels } from './opencode-models.ts';

const { key, chatgpt } = await askOpenCodeForModels();
// One line for each model, so that an upgrade's diff can be read.
const block = (name: string, entries: object): string =>
  `"${name}": {\n${Object.entries(entries)
    .map(([id, it]) => `${JSON.stringify(id)}: ${JSON.stringify(it)}`)
    .join(',\n')}\n}`;
const providers = Object.entries(key).map(([name, models]) => block(name, models));
writeFileSync(
  new URL('models.json', import.meta.url),
  `{\n"chatgpt": ${JSON.stringify(chatgpt)},\n"key": {\n${providers.join(',\n')}\n}\n}\n`,
);
