"""The Scrapy process that downloads and parses, politely and safely. It never opens the database."""
