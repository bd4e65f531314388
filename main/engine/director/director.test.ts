import { expect, test } from 'vitest';
import { MemoryCampaign } from '../../../e2e/support/in-memory/campaign.ts';
import { nodeTest } from '../../../e2e/support/in-memory/executor.ts';
import { honest } from '../../../e2e/support/starter-files.ts';

test('a job is plain data, and its id is in the ledger before it is submitted', async () => {
  using campaign = new MemoryCampaign({ 'belay.toml': 'setup = "true"\nchecks = ["true"]' });
  const { jobs } = campaign.executor;
  const submittedBefore = [];
  campaign.onRow = ({ type }) => type === 'job_started' && submittedBefore.push(jobs.length);
  campaign.script(honest(1, 'one'));
  const { ofType } = await campaign.run();
  expect(ofType('job_started').map(({ id, tree }) => ({ id, tree }))).toEqual(
    jobs.map(({ id, tree }) => ({ id, tree })),
  );
  expect(submittedBefore).toEqual(jobs.map((_, index) => index));
  expect(JSON.parse(JSON.stringify(jobs))).toEqual(jobs);
  expect(jobs.slice(0, 3).map(({ policy }) => policy)).toEqual(['setup', 'command', 'command']);
});

test('a stop cancels the job that is running, and a resume runs its gate again', async () => {
  using campaign = new MemoryCampaign();
  campaign.script(honest(1, 'one'));
  campaign.executor.programs['npm test'] = (files, job) => {
    if ('src/one.js' in files) campaign.stop();
    return nodeTest(files, job);
  };
  const stopped = await campaign.run();
  expect([stopped.status, stopped.ofType('receipt').at(-1).gate]).toEqual(['stopped', 'red']);
  campaign.executor.programs = {};
  expect((await campaign.resume()).proofs).toEqual(['proven']);
  expect(campaign.agent.prompts).toHaveLength(2);
});
