// The rules about folders, for `npm run lint`. oxlint finds cycles only between files, and dependency-cruiser misses
// a cycle that enters a folder through one of its subfolders.
import { globSync } from 'tinyglobby';
import { folderCycles } from './folder-cycles.ts';
import { importsOf, type Import } from './imports.ts';

/** The folders of `main/`, highest first. Each may import from those after it. */
const layers = ['hosts', 'api', 'services', 'engine', 'runtime', 'system'];

const layerOf = (path: string): number => layers.findIndex((layer) => path.startsWith(`main/${layer}/`));
const isUpward = ({ from, to }: Import): boolean => layerOf(to) !== -1 && layerOf(to) < layerOf(from);
/** How a folder inside a layer, such as `main/system/sandbox`, arranges its own subfolders is not checked. */
const isInternal = ({ from, to }: Import): boolean =>
  from.startsWith('main/') && from.split('/', 3).join() === to.split('/', 3).join();
const describe = ({ from, to }: Import): string => `${from} imports ${to}`;

const files = globSync('{main,renderer}/**').sort();
const strays = files.filter((file) => file.startsWith('main/') && layerOf(file) === -1);
const imports = files.filter((file) => /(?<!\.test)\.[cm]?[jt]sx?$/.test(file)).flatMap(importsOf);
// An upward import nearly always closes a cycle too, and is reported only once.
const cycles = folderCycles(imports.filter((each) => !isUpward(each) && !isInternal(each)));

const problems = [
  ...strays.map((file) => `Outside the layers (${layers.join(', ')}): ${file}`),
  ...imports.filter(isUpward).map((each) => `Upward import: ${describe(each)}`),
  ...cycles.map((cycle) => ['Cycle between folders:', ...cycle.map(describe)].join('\n  ')),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
