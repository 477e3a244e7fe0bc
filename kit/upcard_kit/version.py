"""The one version of the kit and the site. Both builds read it here."""

VERSION = "0.2.0"
