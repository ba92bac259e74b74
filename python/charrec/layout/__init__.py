"""How text is arranged on a page: tables and forms."""
