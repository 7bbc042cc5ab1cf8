"""From a downloaded page, sitemap or IIIF file to its links and pictures. No network, no database."""
