CREATE TABLE `share_records` (
	`share_id` text NOT NULL,
	`position` integer NOT NULL,
	`id` text NOT NULL,
	`turn_id` text NOT NULL,
	`role` text NOT NULL,
	`content` text NOT NULL,
	`model` text,
	`usage` text,
	`created_at` text NOT NULL,
	PRIMARY KEY(`share_id`, `position`),
	FOREIGN KEY (`share_id`) REFERENCES `shares`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `shares` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` text NOT NULL,
	`dialogue_id` text NOT NULL,
	`title` text,
	`access` text NOT NULL,
	`copied_from` integer NOT NULL,
	`created_at` text NOT NULL,
	FOREIGN KEY (`dialogue_id`) REFERENCES `dialogues`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `shares_by_user` ON `shares` (`user_id`,`created_at`);--> statement-breakpoint
CREATE INDEX `shares_by_dialogue` ON `shares` (`dialogue_id`);--> statement-breakpoint
ALTER TABLE `dialogues` ADD `comparison_id` text;