CREATE TABLE `notifications` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`action` text NOT NULL,
	`server` text NOT NULL,
	`detail` text,
	`at` integer NOT NULL,
	`read` integer NOT NULL,
	FOREIGN KEY (`user_id`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `notifications_by_user` ON `notifications` (`user_id`,`at`,`id`);--> statement-breakpoint
CREATE INDEX `notifications_unread` ON `notifications` (`user_id`,`read`);--> statement-breakpoint
CREATE INDEX `notifications_by_time` ON `notifications` (`at`);--> statement-breakpoint
CREATE TABLE `webhooks` (
	`id` text PRIMARY KEY NOT NULL,
	`url` text NOT NULL,
	`sealed` text NOT NULL,
	`actions` text,
	`format` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `audit_entries` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`at` integer NOT NULL,
	`action` text NOT NULL,
	`actor` text,
	`via` text NOT NULL,
	`outcome` text NOT NULL,
	`subject` text,
	`detail` text,
	`token` text,
	`token_name` text,
	`target` text,
	`team` text,
	`toolbox` text,
	`server` text,
	`tool` text,
	`credential` text,
	`duration_ms` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `audit_entries_id_unique` ON `audit_entries` (`id`);--> statement-breakpoint
CREATE INDEX `audit_entries_by_time` ON `audit_entries` (`at`);--> statement-breakpoint
CREATE INDEX `audit_entries_by_team_time` ON `audit_entries` (`team`,`at`) WHERE team is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_server_time` ON `audit_entries` (`server`,`at`) WHERE server is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_server_team_time` ON `audit_entries` (`team`,`server`,`at`) WHERE team is not null and server is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_time` ON `audit_entries` (`actor`,`at`) WHERE actor is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_team_time` ON `audit_entries` (`team`,`actor`,`at`) WHERE team is not null and actor is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_server_time` ON `audit_entries` (`server`,`actor`,`at`) WHERE server is not null and actor is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_actor_server_team_time` ON `audit_entries` (`team`,`server`,`actor`,`at`) WHERE team is not null and server is not null and actor is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_time` ON `audit_entries` (`action`,`at`);--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_team_time` ON `audit_entries` (`team`,`action`,`at`) WHERE team is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_server_time` ON `audit_entries` (`server`,`action`,`at`) WHERE server is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_server_team_time` ON `audit_entries` (`team`,`server`,`action`,`at`) WHERE team is not null and server is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_actor_time` ON `audit_entries` (`actor`,`action`,`at`) WHERE actor is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_actor_team_time` ON `audit_entries` (`team`,`actor`,`action`,`at`) WHERE team is not null and actor is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_actor_server_time` ON `audit_entries` (`server`,`actor`,`action`,`at`) WHERE server is not null and actor is not null;--> statement-breakpoint
CREATE INDEX `audit_entries_by_action_actor_server_team_time` ON `audit_entries` (`team`,`server`,`actor`,`action`,`at`) WHERE team is not null and server is not null and actor is not null;