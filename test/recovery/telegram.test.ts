import { startFakeTelegram } from '../fakes/telegram.ts';
import { crashContract } from './every-step.ts';

crashContract({ startPlatform: () => startFakeTelegram(), queue: 'postgres', findsEarlierPost: false });
