import type { Form } from '../channel/content.ts';
import type { Interaction } from '../channel/host.ts';
import { singleUseLinks } from './links.ts';

export const formLinks = singleUseLinks<Interaction & { form: Form }>('form');
