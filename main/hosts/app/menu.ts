import { Menu, type MenuItemConstructorOptions } from 'electron';
import { commands, type CommandName } from '#shared/wording/commands.ts';

export function installMenu(run: (name: CommandName) => void): void {
  // The page handles the keys, so the menu only shows them.
  const item = (name: CommandName): MenuItemConstructorOptions => ({
    id: name,
    label: commands[name].label,
    accelerator: commands[name].keys,
    registerAccelerator: false,
    click: () => run(name),
  });
  const line = { type: 'separator' } as const;
  const template: MenuItemConstructorOptions[] = [
    ...(process.platform === 'darwin' ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        item('open'),
        item('newTrack'),
        item('newResearch'),
        item('newConversation'),
        line,
        item('settings'),
        line,
        { role: 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        item('palette'),
        item('back'),
        item('forward'),
        { role: 'reload' },
        line,
        ...(['morning', 'copilot', 'autoresearch', 'autodev', 'knowledge'] as const).map(item),
        line,
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'resetZoom', accelerator: 'CmdOrCtrl+Shift+0' },
        { role: 'togglefullscreen' },
      ],
    },
    { role: 'windowMenu' },
    { role: 'help', submenu: [item('demo'), item('researchDemo'), { role: 'about' }] },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
