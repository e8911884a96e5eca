CREATE TABLE `token_links` (
	`url` text PRIMARY KEY NOT NULL,
	`token_id` text NOT NULL,
	FOREIGN KEY (`token_id`) REFERENCES `api_tokens`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `token_links_by_token` ON `token_links` (`token_id`);--> statement-breakpoint
ALTER TABLE `verifications` ADD `issued_by` text;--> statement-breakpoint
ALTER TABLE `gateway_authorizations` ADD `request_id` text;--> statement-breakpoint
CREATE UNIQUE INDEX `gateway_authorizations_request_id_unique` ON `gateway_authorizations` (`request_id`);--> statement-breakpoint
ALTER TABLE `categories` ADD `key` text;--> statement-breakpoint
CREATE UNIQUE INDEX `categories_key_unique` ON `categories` (`key`);