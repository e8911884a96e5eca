ALTER TABLE `api_tokens` ADD `scope` text DEFAULT 'api' NOT NULL;--> statement-breakpoint
ALTER TABLE `api_tokens` ADD `toolbox` text;--> statement-breakpoint
ALTER TABLE `api_tokens` ADD `expires_at` integer;--> statement-breakpoint
ALTER TABLE `api_tokens` ADD `last_used_at` integer;--> statement-breakpoint
ALTER TABLE `toolboxes` ADD `name` text;--> statement-breakpoint
ALTER TABLE `toolboxes` ADD `mode` text DEFAULT 'list' NOT NULL;--> statement-breakpoint
ALTER TABLE `toolboxes` ADD `gateway_approval` text DEFAULT 'client' NOT NULL;--> statement-breakpoint
ALTER TABLE `gateway_authorizations` ADD `toolbox` text DEFAULT 'default' NOT NULL;--> statement-breakpoint
ALTER TABLE `dialogues` ADD `toolbox` text DEFAULT 'default' NOT NULL;