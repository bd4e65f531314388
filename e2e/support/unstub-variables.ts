import { afterAll, vi } from 'vitest';

// The unit tests' files share a worker, so one must not leave its variables to the next.
afterAll(() => void vi.unstubAllEnvs());
