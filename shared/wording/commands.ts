/** What the menus and the command palette can do, with their shortcuts. */
export const commands = {
  open: { label: 'Open Repository…', keys: 'CmdOrCtrl+O' },
  newTrack: { label: 'New Track…', keys: 'CmdOrCtrl+N' },
  newResearch: { label: 'New Research…', keys: undefined },
  newConversation: { label: 'New Conversation', keys: 'CmdOrCtrl+Shift+N' },
  settings: { label: 'Project Settings', keys: 'CmdOrCtrl+,' },
  palette: { label: 'Command Palette…', keys: 'CmdOrCtrl+K' },
  back: { label: 'Back', keys: 'CmdOrCtrl+[' },
  forward: { label: 'Forward', keys: 'CmdOrCtrl+]' },
  morning: { label: 'Morning', keys: 'CmdOrCtrl+0' },
  copilot: { label: 'Copilot', keys: 'CmdOrCtrl+1' },
  autoresearch: { label: 'Autoresearch', keys: 'CmdOrCtrl+2' },
  autodev: { label: 'Autodev', keys: 'CmdOrCtrl+3' },
  knowledge: { label: 'Knowledge', keys: 'CmdOrCtrl+4' },
  demo: { label: 'Try the Demo', keys: undefined },
  researchDemo: { label: 'Try the Research Demo', keys: undefined },
} as const;
export type CommandName = keyof typeof commands;
