CREATE TABLE `backup_changes` (
	`position` integer PRIMARY KEY NOT NULL,
	`table_name` text NOT NULL,
	`row_id` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `backup_sessions` (
	`challenge` text PRIMARY KEY NOT NULL,
	`purpose` text,
	`step` integer NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `unfinished_restore` (
	`started_at` integer PRIMARY KEY NOT NULL
);
