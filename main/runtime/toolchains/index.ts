import { cargo } from './cargo.ts';
import { cmake } from './cmake.ts';
import type { Ecosystem } from './ecosystem.ts';
import { go } from './go.ts';
import { gradle } from './gradle.ts';
import { javascript } from './javascript.ts';
import { make } from './make.ts';
import { maven } from './maven.ts';
import { python } from './python.ts';

export const ecosystems: readonly Ecosystem[] = [javascript, python, cargo, go, maven, gradle, cmake, make];

// For a `setup` that the user wrote, in an ecosystem that is not listed.
const anyLockfile = /(^|\/)(Gemfile|[^/]*(\.lock|-lock\.(json|yaml)))$/;

/** Whether a change to this file may change what setup installs. */
export function isManifest(path: string): boolean {
  return anyLockfile.test(path) || ecosystems.some(({ manifests }) => manifests?.test(path));
}
