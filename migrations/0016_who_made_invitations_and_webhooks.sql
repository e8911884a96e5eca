ALTER TABLE `invitations` ADD `issued_by` text;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `created_by` text;