"""Effects: layers that change the whole picture, after surfaces and outlines."""
