ALTER TABLE `servers` ADD `source` text;--> statement-breakpoint
UPDATE `servers` SET `source` = iif(`owner_id` IS NULL, 'sample', 'registered');
