CREATE TABLE `catalog_entries` (
	`id` text PRIMARY KEY NOT NULL,
	`source_id` text NOT NULL,
	`name` text NOT NULL,
	`seen_at` integer NOT NULL,
	`folded_title` text NOT NULL,
	`folded_text` text NOT NULL,
	`skipped` text,
	`server` text,
	FOREIGN KEY (`source_id`) REFERENCES `catalog_sources`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `catalog_entries_by_name` ON `catalog_entries` (`name`,`source_id`);--> statement-breakpoint
CREATE INDEX `catalog_entries_by_source` ON `catalog_entries` (`source_id`);--> statement-breakpoint
CREATE TABLE `catalog_sources` (
	`id` text PRIMARY KEY NOT NULL,
	`url` text NOT NULL,
	`created_at` integer NOT NULL,
	`tried_at` integer,
	`synced_at` integer,
	`fully_synced_at` integer,
	`changes_since` integer,
	`progress` text,
	`error` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `catalog_sources_url_unique` ON `catalog_sources` (`url`);--> statement-breakpoint
CREATE INDEX `dialogues_by_last_use` ON `dialogues` (`updated_at`);