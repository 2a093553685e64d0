"""The vertical text of corpus tools, and the XML whose elements it keeps."""
