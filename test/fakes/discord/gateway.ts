import { WebSocketServer } from 'ws';
import { BOT, BOT_ROLE, CHANNEL, GUILDS, memberOf, TOKEN } from './world.ts';

const VIEW_CHANNEL = String(1 << 10);
const INTENTS = { guilds: 1 << 0, guildMessages: 1 << 9, directMessages: 1 << 12, messageContent: 1 << 15 };

/** A session keeps its events for a resume. A new session gets none of what it missed. */
export function startGateway(world, server) {
  const sockets = new WebSocketServer({ server });
  const sessions = new Map();
  const counts = { identified: 0, resumed: 0 };
  const url = () => world.url.replace('http', 'ws');

  function dispatch(session, t, d) {
    const frame = JSON.stringify({ op: 0, t, s: session.frames.length + 1, d });
    session.frames.push(frame);
    session.socket?.send(frame);
  }

  world.events.on('dispatch', (event, data) => {
    const messages = data.guild_id ? INTENTS.guildMessages : INTENTS.directMessages;
    const needed = event.startsWith('MESSAGE') ? messages : INTENTS.guilds;
    for (const session of sessions.values()) if (session.intents & needed) dispatch(session, event, data);
  });

  function guild(id) {
    const all = [...world.channels.values()].map(({ data }) => data).filter(({ guild_id }) => guild_id === id);
    const role = (roleId, tags) => ({ id: roleId, name: 'role', permissions: VIEW_CHANNEL, position: 0, tags });
    return {
      id,
      name: 'Guild',
      unavailable: false,
      roles: [role(id), role(BOT_ROLE, { bot_id: BOT.id })],
      members: [memberOf(BOT)],
      channels: all.filter(({ type }) => type !== CHANNEL.thread),
      threads: all.filter((data) => data.thread_metadata?.archived === false),
    };
  }

  function identify(socket, { intents }) {
    if (intents & INTENTS.messageContent && !world.messageContent) return socket.close(4014);
    const session = { id: world.nextId(), intents, frames: [], socket };
    sessions.set(session.id, session);
    counts.identified++;
    dispatch(session, 'READY', {
      v: 10,
      user: BOT,
      session_id: session.id,
      resume_gateway_url: url(),
      guilds: Object.values(GUILDS).map((id) => ({ id, unavailable: true })),
      application: { id: BOT.id, flags: 0 },
    });
    for (const id of Object.values(GUILDS)) dispatch(session, 'GUILD_CREATE', guild(id));
  }

  function resume(socket, { session_id, seq }) {
    const session = sessions.get(session_id);
    if (!session) return socket.send(JSON.stringify({ op: 9, d: false }));
    session.socket = socket;
    counts.resumed++;
    for (const frame of session.frames.slice(seq)) socket.send(frame);
    dispatch(session, 'RESUMED', {});
  }

  sockets.on('connection', (socket) => {
    socket.on('error', () => socket.terminate());
    socket.on('message', (frame) => {
      const { op, d } = JSON.parse(frame);
      if (op === 1) return socket.send(JSON.stringify({ op: 11 }));
      if (op !== 2 && op !== 6) return socket.close(4001);
      if (d.token !== TOKEN) return socket.close(4004);
      return op === 2 ? identify(socket, d) : resume(socket, d);
    });
    socket.on('close', (code) => {
      const session = [...sessions.values()].find((candidate) => candidate.socket === socket);
      if (session) session.socket = undefined;
      if (code === 1000 || code === 1001) sessions.delete(session?.id);
    });
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 41_250 } }));
  });

  return {
    url,
    counts,
    isConnected: () => [...sessions.values()].some(({ socket }) => socket),
    /** Breaks every connection, or closes it with a code. Sessions can be resumed unless they are forgotten. */
    disconnect({ code, forget } = {}) {
      for (const session of sessions.values()) session.socket = undefined;
      if (forget) sessions.clear();
      for (const socket of sockets.clients) code ? socket.close(code) : socket.terminate();
    },
  };
}
