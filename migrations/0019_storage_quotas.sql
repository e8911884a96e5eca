CREATE TABLE `storage_items` (
	`kind` text NOT NULL,
	`id` text NOT NULL,
	`owner_id` text,
	`row_bytes` integer NOT NULL,
	`object_bytes` integer,
	`active_at` integer DEFAULT 0 NOT NULL,
	`settled_at` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`kind`, `id`)
);
--> statement-breakpoint
CREATE INDEX `storage_items_by_owner` ON `storage_items` (`owner_id`,`kind`);--> statement-breakpoint
CREATE INDEX `storage_items_unmeasured` ON `storage_items` (`owner_id`) WHERE object_bytes is null;--> statement-breakpoint
CREATE TABLE `storage_totals` (
	`owner_id` text PRIMARY KEY NOT NULL,
	`bytes` integer NOT NULL
);
--> statement-breakpoint
-- Totals. An owner who stores nothing has no row.
CREATE TRIGGER sum_added_item AFTER INSERT ON storage_items BEGIN
	INSERT INTO storage_totals SELECT new.owner_id, (new.row_bytes + ifnull(new.object_bytes, 0)) WHERE new.owner_id IS NOT NULL
		ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER sum_deleted_item AFTER DELETE ON storage_items BEGIN
	UPDATE storage_totals SET bytes = bytes - old.row_bytes - ifnull(old.object_bytes, 0) WHERE owner_id = old.owner_id;
	DELETE FROM storage_totals WHERE owner_id = old.owner_id AND bytes = 0;
END;
--> statement-breakpoint
CREATE TRIGGER sum_resized_item AFTER UPDATE OF row_bytes, object_bytes ON storage_items
WHEN new.row_bytes <> old.row_bytes OR new.object_bytes IS NOT old.object_bytes BEGIN
	UPDATE storage_totals SET bytes = bytes + new.row_bytes - old.row_bytes + ifnull(new.object_bytes, 0) - ifnull(old.object_bytes, 0)
		WHERE owner_id = new.owner_id;
END;
--> statement-breakpoint
CREATE TRIGGER sum_transferred_item AFTER UPDATE OF owner_id ON storage_items BEGIN
	UPDATE storage_totals SET bytes = bytes - old.row_bytes - ifnull(old.object_bytes, 0) WHERE owner_id = old.owner_id;
	DELETE FROM storage_totals WHERE owner_id = old.owner_id AND bytes = 0;
	INSERT INTO storage_totals SELECT new.owner_id, (new.row_bytes + ifnull(new.object_bytes, 0)) WHERE new.owner_id IS NOT NULL
		ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
-- Dialogues. Each counts 16 KB by itself, so that empty ones are bounded too. An item begins with the rows that are there
-- already, so a restore may write the tables in any order. The fixed sizes stand for a row's other columns and its indexes.
INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
SELECT 'dialogue', dialogues.id, dialogues.user_id, NULL, 16384 + ifnull(octet_length(dialogues.instructions), 0)
	+ (SELECT ifnull(sum(300 + octet_length(c.content) + octet_length(c.folded_text) + ifnull(octet_length(c.replay), 0)), 0) FROM records c WHERE c.dialogue_id = dialogues.id)
FROM dialogues;
--> statement-breakpoint
CREATE TRIGGER count_added_dialogues AFTER INSERT ON dialogues BEGIN
	INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
	SELECT 'dialogue', new.id, new.user_id, NULL, 16384 + ifnull(octet_length(new.instructions), 0)
	+ (SELECT ifnull(sum(300 + octet_length(c.content) + octet_length(c.folded_text) + ifnull(octet_length(c.replay), 0)), 0) FROM records c WHERE c.dialogue_id = new.id);
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_dialogues AFTER DELETE ON dialogues BEGIN
	DELETE FROM storage_items WHERE kind = 'dialogue' AND id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER count_changed_dialogues AFTER UPDATE OF instructions ON dialogues BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + ifnull(octet_length(new.instructions), 0) - (ifnull(octet_length(old.instructions), 0))
		WHERE kind = 'dialogue' AND id = new.id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_records AFTER INSERT ON records BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 300 + octet_length(new.content) + octet_length(new.folded_text) + ifnull(octet_length(new.replay), 0)
		WHERE kind = 'dialogue' AND id = new.dialogue_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_records AFTER DELETE ON records BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + octet_length(old.content) + octet_length(old.folded_text) + ifnull(octet_length(old.replay), 0))
		WHERE kind = 'dialogue' AND id = old.dialogue_id;
END;
--> statement-breakpoint
-- Shares. The copies of their files are in the dialogue's object, and count with it.
INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
SELECT 'share', shares.id, shares.user_id, 0, 300
	+ (SELECT ifnull(sum(300 + octet_length(c.content)), 0) FROM share_records c WHERE c.share_id = shares.id)
FROM shares;
--> statement-breakpoint
CREATE TRIGGER count_added_shares AFTER INSERT ON shares BEGIN
	INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
	SELECT 'share', new.id, new.user_id, 0, 300
	+ (SELECT ifnull(sum(300 + octet_length(c.content)), 0) FROM share_records c WHERE c.share_id = new.id);
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_shares AFTER DELETE ON shares BEGIN
	DELETE FROM storage_items WHERE kind = 'share' AND id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_share_records AFTER INSERT ON share_records BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 300 + octet_length(new.content)
		WHERE kind = 'share' AND id = new.share_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_share_records AFTER DELETE ON share_records BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + octet_length(old.content))
		WHERE kind = 'share' AND id = old.share_id;
END;
--> statement-breakpoint
-- Servers. Their test runs are in an object.
INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
SELECT 'server', servers.id, servers.owner_id, NULL, 1000
	+ (SELECT ifnull(sum(1000 + octet_length(c.url) + octet_length(c.auth) + octet_length(c.description)
		+ octet_length(c.starters) + octet_length(c.findings) + octet_length(c.omissions) + ifnull(octet_length(c.instructions), 0)
		+ octet_length(c.tools) + octet_length(c.apps) + octet_length(c.prompts) + octet_length(c.resource_templates)), 0) FROM revisions c WHERE c.server_id = servers.id)
	+ (SELECT ifnull(sum(300 + octet_length(c.text)), 0) FROM app_pages c WHERE c.server_id = servers.id)
	+ (SELECT ifnull(sum(300 + ifnull(octet_length(c.note), 0)), 0) FROM reviews c WHERE c.server_id = servers.id)
	+ (SELECT ifnull(sum(300 + octet_length(c.client_id) + octet_length(c.token_endpoint)), 0) FROM oauth_client_pins c WHERE c.server_id = servers.id)
	+ (SELECT ifnull(sum(300 + octet_length(c.prompt) + octet_length(c.expected)), 0) FROM test_cases c WHERE c.server_id = servers.id)
FROM servers;
--> statement-breakpoint
CREATE TRIGGER count_added_servers AFTER INSERT ON servers BEGIN
	INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
	SELECT 'server', new.id, new.owner_id, NULL, 1000
	+ (SELECT ifnull(sum(1000 + octet_length(c.url) + octet_length(c.auth) + octet_length(c.description)
		+ octet_length(c.starters) + octet_length(c.findings) + octet_length(c.omissions) + ifnull(octet_length(c.instructions), 0)
		+ octet_length(c.tools) + octet_length(c.apps) + octet_length(c.prompts) + octet_length(c.resource_templates)), 0) FROM revisions c WHERE c.server_id = new.id)
	+ (SELECT ifnull(sum(300 + octet_length(c.text)), 0) FROM app_pages c WHERE c.server_id = new.id)
	+ (SELECT ifnull(sum(300 + ifnull(octet_length(c.note), 0)), 0) FROM reviews c WHERE c.server_id = new.id)
	+ (SELECT ifnull(sum(300 + octet_length(c.client_id) + octet_length(c.token_endpoint)), 0) FROM oauth_client_pins c WHERE c.server_id = new.id)
	+ (SELECT ifnull(sum(300 + octet_length(c.prompt) + octet_length(c.expected)), 0) FROM test_cases c WHERE c.server_id = new.id);
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_servers AFTER DELETE ON servers BEGIN
	DELETE FROM storage_items WHERE kind = 'server' AND id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER count_transferred_servers AFTER UPDATE OF owner_id ON servers BEGIN
	UPDATE storage_items SET owner_id = new.owner_id WHERE kind = 'server' AND id = new.id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_revisions AFTER INSERT ON revisions BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 1000 + octet_length(new.url) + octet_length(new.auth) + octet_length(new.description)
		+ octet_length(new.starters) + octet_length(new.findings) + octet_length(new.omissions) + ifnull(octet_length(new.instructions), 0)
		+ octet_length(new.tools) + octet_length(new.apps) + octet_length(new.prompts) + octet_length(new.resource_templates)
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_revisions AFTER DELETE ON revisions BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (1000 + octet_length(old.url) + octet_length(old.auth) + octet_length(old.description)
		+ octet_length(old.starters) + octet_length(old.findings) + octet_length(old.omissions) + ifnull(octet_length(old.instructions), 0)
		+ octet_length(old.tools) + octet_length(old.apps) + octet_length(old.prompts) + octet_length(old.resource_templates))
		WHERE kind = 'server' AND id = old.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_changed_revisions AFTER UPDATE OF findings, omissions ON revisions BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + octet_length(new.findings) + octet_length(new.omissions) - (octet_length(old.findings) + octet_length(old.omissions))
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_app_pages AFTER INSERT ON app_pages BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 300 + octet_length(new.text)
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_app_pages AFTER DELETE ON app_pages BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + octet_length(old.text))
		WHERE kind = 'server' AND id = old.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_reviews AFTER INSERT ON reviews BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 300 + ifnull(octet_length(new.note), 0)
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_reviews AFTER DELETE ON reviews BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + ifnull(octet_length(old.note), 0))
		WHERE kind = 'server' AND id = old.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_changed_reviews AFTER UPDATE OF note ON reviews BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + ifnull(octet_length(new.note), 0) - (ifnull(octet_length(old.note), 0))
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_oauth_client_pins AFTER INSERT ON oauth_client_pins BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 300 + octet_length(new.client_id) + octet_length(new.token_endpoint)
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_oauth_client_pins AFTER DELETE ON oauth_client_pins BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + octet_length(old.client_id) + octet_length(old.token_endpoint))
		WHERE kind = 'server' AND id = old.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_test_cases AFTER INSERT ON test_cases BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 300 + octet_length(new.prompt) + octet_length(new.expected)
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_test_cases AFTER DELETE ON test_cases BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + octet_length(old.prompt) + octet_length(old.expected))
		WHERE kind = 'server' AND id = old.server_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_changed_test_cases AFTER UPDATE OF prompt, expected ON test_cases BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + octet_length(new.prompt) + octet_length(new.expected) - (octet_length(old.prompt) + octet_length(old.expected))
		WHERE kind = 'server' AND id = new.server_id;
END;
--> statement-breakpoint
-- Toolboxes.
INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
SELECT 'toolbox', toolboxes.id, toolboxes.owner_id, 0, 300
	+ (SELECT ifnull(sum(300 + octet_length(c.rules)), 0) FROM toolbox_items c WHERE c.toolbox_id = toolboxes.id)
FROM toolboxes;
--> statement-breakpoint
CREATE TRIGGER count_added_toolboxes AFTER INSERT ON toolboxes BEGIN
	INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
	SELECT 'toolbox', new.id, new.owner_id, 0, 300
	+ (SELECT ifnull(sum(300 + octet_length(c.rules)), 0) FROM toolbox_items c WHERE c.toolbox_id = new.id);
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_toolboxes AFTER DELETE ON toolboxes BEGIN
	DELETE FROM storage_items WHERE kind = 'toolbox' AND id = old.id;
END;
--> statement-breakpoint
CREATE TRIGGER count_added_toolbox_items AFTER INSERT ON toolbox_items BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + 300 + octet_length(new.rules)
		WHERE kind = 'toolbox' AND id = new.toolbox_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_toolbox_items AFTER DELETE ON toolbox_items BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + octet_length(old.rules))
		WHERE kind = 'toolbox' AND id = old.toolbox_id;
END;
--> statement-breakpoint
CREATE TRIGGER count_changed_toolbox_items AFTER UPDATE OF rules ON toolbox_items BEGIN
	UPDATE storage_items SET row_bytes = row_bytes + octet_length(new.rules) - (octet_length(old.rules))
		WHERE kind = 'toolbox' AND id = new.toolbox_id;
END;
--> statement-breakpoint
-- Accounts. An entry of the review log outlives its server, so it counts towards the user who made it.
INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
SELECT 'account', actor_id, actor_id, 0, sum(300 + ifnull(octet_length(note), 0)) FROM review_log
WHERE actor_id IN (SELECT id FROM users) GROUP BY actor_id;
--> statement-breakpoint
CREATE TRIGGER count_added_review_log AFTER INSERT ON review_log BEGIN
	INSERT INTO storage_items (kind, id, owner_id, object_bytes, row_bytes)
	VALUES ('account', new.actor_id, new.actor_id, 0, 300 + ifnull(octet_length(new.note), 0))
		ON CONFLICT DO UPDATE SET row_bytes = row_bytes + excluded.row_bytes;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_review_log AFTER DELETE ON review_log BEGIN
	UPDATE storage_items SET row_bytes = row_bytes - (300 + ifnull(octet_length(old.note), 0))
		WHERE kind = 'account' AND id = old.actor_id;
	DELETE FROM storage_items WHERE kind = 'account' AND id = old.actor_id AND row_bytes = 0;
END;
--> statement-breakpoint
CREATE TRIGGER count_deleted_users AFTER DELETE ON users BEGIN
	DELETE FROM storage_items WHERE kind = 'account' AND id = old.id;
END;
