import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { channels, type Bridge } from '#shared/api/bridge.ts';
import type { ApiEvent } from '#shared/api/contract.ts';

const bridge: Bridge = {
  call: (area, method, input) => ipcRenderer.invoke(channels.call, area, method, input),
  subscribe(listener) {
    const relay = (_: unknown, event: ApiEvent): void => listener(event);
    ipcRenderer.on(channels.event, relay);
    return () => void ipcRenderer.off(channels.event, relay);
  },
  folderOf: async (file) => webUtils.getPathForFile(file as File),
};

contextBridge.exposeInMainWorld('belay', bridge);
