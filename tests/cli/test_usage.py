"""The program's frame: commands, options, help and errors."""

from support import CliTest, main


class Usage(CliTest):
    def test_version(self):
        self.assertRegex(self.gcnsim("--version").stdout, r"^gcnsim \d+\.\d+\.\d+\n$")

    def test_no_arguments_show_the_usage(self):
        self.assert_refused([], "Usage: gcnsim FILE")

    def test_users_text_stays_text(self):
        self.assert_refused([b"a\x1b[2J\n\xff\xc2\x9b\xc3\xa9"], r"'a\x1b[2J\x0a\xff\xc2\x9bé'")
        self.assertIn("'a\ufffd\"\n'", self.gcnsim_json(b'a\xff"\n', code=2)["message"])


if __name__ == "__main__":
    main()
