name: amber_probe
desc: Lets tests wait for AstrBot, and start afresh without a new boot.
version: v1.0.0
author: Amber
