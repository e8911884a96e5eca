CREATE TABLE `team_tokens` (
	`id` text PRIMARY KEY NOT NULL,
	`team_id` text NOT NULL,
	`name` text NOT NULL,
	`start` text NOT NULL,
	`hash` text NOT NULL,
	`toolbox` text NOT NULL,
	`created_by` text,
	`created_at` integer NOT NULL,
	`expires_at` integer,
	`last_used_at` integer,
	FOREIGN KEY (`team_id`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`created_by`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE set null
);
--> statement-breakpoint
CREATE UNIQUE INDEX `team_tokens_hash_unique` ON `team_tokens` (`hash`);--> statement-breakpoint
CREATE INDEX `team_tokens_by_team` ON `team_tokens` (`team_id`);--> statement-breakpoint
CREATE INDEX `team_tokens_by_creator` ON `team_tokens` (`created_by`);--> statement-breakpoint
ALTER TABLE `credentials` ADD `stored_by` text;--> statement-breakpoint
ALTER TABLE `oauth_sign_ins` ADD `toolbox` text;--> statement-breakpoint
ALTER TABLE `oauth_sign_ins` ADD `team_id` text;--> statement-breakpoint
ALTER TABLE `toolbox_items` ADD `credential` text DEFAULT 'own' NOT NULL;