ALTER TABLE `credentials` ADD `names` text;--> statement-breakpoint
ALTER TABLE `credentials` ADD `verdict` text;