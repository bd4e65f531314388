import envPaths from 'env-paths';

/** A Belay home that holds nothing but the installed agents, and outlives a run. */
export const agentsHome = envPaths('belay-conformance', { suffix: '' }).cache;
