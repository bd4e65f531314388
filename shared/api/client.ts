import { BelayError } from '../errors.ts';
import type { Answer, Api } from './contract.ts';

export type Transport = (area: string, method: string, input: unknown) => Promise<Answer>;

/** The typed API over any way of carrying a call. */
export function createClient(send: Transport): Api {
  const call = async (area: string, method: string, input: unknown): Promise<unknown> => {
    const answer = await send(area, method, input);
    if ('problem' in answer) throw new BelayError(answer.problem.code, answer.problem);
    return answer.value;
  };
  const areaOf = (area: string): object =>
    new Proxy({}, { get: (_, method: string) => (input: unknown) => call(area, method, input) });
  return new Proxy({} as Api, { get: (_, area: string) => areaOf(area) });
}
