"""Looking after the file: snapshots, export, erasure and the doctor."""
