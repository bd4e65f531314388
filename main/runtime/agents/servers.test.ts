import { expect, test, vi } from 'vitest';
import { savedServers, servedModels, withServedModel } from './servers.ts';

const box = { base_url: 'http://127.0.0.1:8080/v1', key_env: 'BOX_KEY', context: 16_384 };
const config = { model: 'box/old', providers: { other: { base_url: 'http://127.0.0.1:1234/v1' }, box } };

test('a change of model keeps the server’s name, address, key and context', () => {
  expect(savedServers(config)[0].base_url).toBe(box.base_url);
  expect(withServedModel(config, 'local/org/new', box.base_url)).toEqual({ ...config, model: 'box/org/new' });
  expect(withServedModel(config, 'local/new', `${box.base_url}/`).providers.box).toMatchObject({ key_env: 'BOX_KEY' });
});

test('another server gets none of them', () => {
  const base_url = 'http://127.0.0.1:9090/v1';
  expect(withServedModel(config, 'local/new', base_url)).toEqual({
    model: 'local/new',
    providers: { ...config.providers, local: { base_url } },
  });
});

test('only the saved server is sent its key, when asked for its models', async () => {
  vi.stubEnv('BOX_KEY', 'dummy');
  using asked = vi.spyOn(globalThis, 'fetch').mockImplementation(async () => Response.json({ data: [{ id: 'new' }] }));
  expect(await servedModels(config, box.base_url)).toEqual(['new']);
  await servedModels(config, 'http://127.0.0.1:9090/v1');
  expect(asked.mock.calls.map(([, { headers }]) => headers)).toEqual([{ authorization: 'Bearer dummy' }, undefined]);
});
