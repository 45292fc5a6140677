export const ROLES = ['adapters', 'workers', 'http'] as const;

export type Role = (typeof ROLES)[number];
