"""From a panel to estimates. `recovery.fill_panel` is the one way in."""
