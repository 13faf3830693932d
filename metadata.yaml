name: astrbot_plugin_amber
display_name: 琥珀 Amber
short_desc: 记得住事、认得清人、学得会说话、知道何时开口
desc: 给机器人一份长期记忆：记住聊过的事，认识每个人，学会群里的说话方式，在合适的时候开口。装上就能用，私聊内容不会进群，所有数据都在一个 SQLite 文件里。
version: 0.2.0
author: Amber
astrbot_version: ">=4.26.0"
category: ai_tools
tags: [记忆, 长期记忆, 群聊, 用户画像, 主动发言, 群聊总结, memory]
support_platforms:
  - aiocqhttp
  - qq_official
  - qq_official_webhook
  - telegram
  - discord
  - satori
  - lark
  - dingtalk
  - wecom
  - wecom_ai_bot
  - webchat
