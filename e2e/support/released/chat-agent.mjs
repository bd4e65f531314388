// An ACP agent for copilot, whose prompts name no step for the scripted agent to look up.
// It always answers the same, and saves the last prompt in its home.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const models = ['small', 'large'].map((name) => ({ value: name, name }));
const results = {
  initialize: { protocolVersion: 1, agentCapabilities: {} },
  'session/new': {
    sessionId: 'chat',
    configOptions: [{ id: 'model', name: 'Model', type: 'select', currentValue: 'small', options: models }],
  },
  'session/set_config_option': { configOptions: [] },
  'session/prompt': { stopReason: 'end_turn' },
};
const updates = [
  { sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'The source will say.' } },
  { sessionUpdate: 'tool_call', toolCallId: 'read', title: 'Read src/zero.js', kind: 'read', status: 'completed' },
  { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: 'Each number is a module.' } },
];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === 'session/prompt') {
    writeFileSync(`${process.env.HOME}/prompt.txt`, params.prompt[0].text);
    for (const update of updates) send({ method: 'session/update', params: { sessionId: 'chat', update } });
  }
  if (id !== undefined) send({ id, result: results[method] });
}
