CREATE TABLE `app_pages` (
	`server_id` text NOT NULL,
	`hash` text NOT NULL,
	`position` integer NOT NULL,
	`text` text NOT NULL,
	PRIMARY KEY(`server_id`, `hash`, `position`),
	FOREIGN KEY (`server_id`) REFERENCES `servers`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
ALTER TABLE `health` ADD `full_offer_hash` text;--> statement-breakpoint
ALTER TABLE `revisions` ADD `capabilities` text;--> statement-breakpoint
ALTER TABLE `revisions` ADD `apps` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `revisions` ADD `prompts` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `revisions` ADD `resource_templates` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `servers` ADD `relisted_at` integer;