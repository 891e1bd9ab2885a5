# An invented household. The assistant's replies and the episodes were written for the demo, and no model ran.
members:
  - {name: Maya, admin: true, time_zone: Europe/London}
  - {name: 陈伟, time_zone: Europe/London, language: zh-hans}
projects:
  Kitchen renovation: [Maya, 陈伟]

persona:
  name: Homework owl
  emoji: 🦉
  identity: You are a patient maths tutor for a nine-year-old.
  tone: Cheerful, with short sentences.
  boundaries: Give hints, never the whole answer.
  greeting: What are we puzzling over today?
  own_memory: true

# Each line of talk is [speaker, words]. Without a speaker, it is the assistant's.
conversations:
  - title: Settling in
    days_ago: 200
    talk:
      - [Maya, "I live in Leeds. I work as a midwife. Which evenings are quiet at a swimming pool, usually?"]
      - ["", "Late on Friday and Sunday, as a rule. Lane sessions after eight are often half empty."]
      - [Maya, "My locker code is K-4719"]
      - ["", "Got it."]
  - title: Theo's allergy
    days_ago: 64
    talk:
      - [Maya, "We had the test results today. My son Theo is allergic to peanuts. What should I tell his school?"]
      - ["", "Give them the clinic's letter and his action plan, and ask where his medicine will be kept and who is trained to use it."]
    episode: [Theo's test results, "Maya learnt from the clinic's tests that Theo is allergic to peanuts, and planned what to tell his school."]
    share: peanuts
  - title: The move
    days_ago: 31
    talk:
      - [Maya, "I moved to York. The boxes are everywhere! My dog is Pickle. How do I help him settle?"]
      - ["", "Keep his walks and meals at the old times, and unpack his bed first. Most dogs settle within a few weeks."]
    episode: [Moving house, "Maya moved from Leeds to York, and asked how to help her dog Pickle settle in."]
  - title: Worktops and budget
    days_ago: 9
    project: Kitchen renovation
    group: true
    talk:
      - [Maya, "The fitter can start on the 12th of next month. Our budget is £9,000."]
      - [陈伟, "Oak or quartz for the worktop? I'd rather not oil it twice a year."]
      - [Maya, "@Assistant what would you pick?"]
      - ["", "Quartz: it needs no oiling, and takes stains better. Ask for both quotes, and check them against the £9,000."]
    episode: [Choosing a worktop, "Maya and 陈伟 set a budget of £9,000 for the kitchen, and leaned towards quartz, which needs no oiling."]
  - title: The fitter
    days_ago: 8
    project: Kitchen renovation
    talk:
      - [Maya, "Remember that Dev is our fitter, and takes bank transfers only"]
      - ["", "Noted."]
      - [Maya, "I promised to choose the tiles"]
      - ["", "Noted."]
  - title: 周末做什么菜
    days_ago: 3
    talk:
      - [陈伟, "我不吃香菜。我妈妈的生日是三月八号。周末想给孩子做几个家常菜，有什么建议？"]
      - ["", "番茄炒蛋、清蒸鲈鱼和蒜蓉西兰花都不错。Theo 对花生过敏，所以别用花生油。"]
  - title: The week ahead
    days_ago: 0
    talk:
      - [Maya, "Remember that Theo has swimming on Thursdays at 4.30"]
      - ["", "Noted."]
      - [Maya, "Remember that the fitter comes to measure tomorrow between 8 and 12"]
      - ["", "Noted."]
      - [Maya, "Remember that Carol is coming for dinner today at 7"]
      - ["", "Noted."]
      - [Maya, "Remind me tomorrow at 6pm to put the bins out"]
      - ["", "I'll remind you tomorrow at 18:00."]
    share: swimming
  - title: 这周的事
    days_ago: 0
    talk:
      - [陈伟, "记住每周五下午3点开组会"]
      - ["", "记住了。"]
      - [陈伟, "明天早上8点提醒我给妈妈打电话"]
      - ["", "好，明天 8:00 提醒你。"]
  - title: Who's who
    days_ago: 2
    talk:
      - [Maya, "My mum is Carol. My mum is diabetic."]
      - ["", "Noted."]
      - [Maya, "Remember that my husband is 陈伟"]
      - ["", "Noted."]
      - [Maya, "Remember that Theo's teacher is Mrs Okafor"]
      - ["", "Noted."]
    share: Okafor
  - title: Shopping
    days_ago: 1
    talk:
      - [Maya, "add oat milk, candles and dog food to the shopping list"]
      - ["", "On the shopping list: oat milk, candles, dog food."]
    share_list: shopping
  - title: 买菜
    days_ago: 0
    talk:
      - [陈伟, "把酱油加到购物清单"]
      - ["", "已加到购物清单：酱油。"]
  - title: Birthday party food
    days_ago: 0
    talk:
      - [Maya, "What snacks can I make for Theo's birthday party?"]
      - - ""
        - |
          Theo is **allergic to peanuts**, so these all do without:

          | Snack | Make it ahead? |
          |---|---|
          | Mini pizzas | Yes, and freeze them |
          | Fruit skewers | On the morning |
          | Cheese straws | The day before |

          Check bought pastry for a "may contain nuts" label.

facts:
  - {text: I take my tea with oat milk and no sugar, category: preference, pinned: true}
  - {text: Theo's birthday party is on Saturday 2-4pm, category: event}
  - {text: I promised to send the school Theo's action plan, due_in_days: 2}
  - {text: I promised to book Pickle's vaccination, due_in_days: 5}
  # It contradicts what she said in chat, so it goes to the review queue.
  - {text: My locker code is K-4917}

document:
  name: Fitter's quote.md
  project: Kitchen renovation
  text: |
    # Quote for the kitchen

    ## Price
    Units and fitting come to £6,400. A quartz worktop adds £1,900, and an oak one £1,100.

    ## Guarantee
    Fitting is guaranteed for five years. Appliances have their makers' guarantees.

transcript: |
  Maya: Where did we stay in Lisbon? I want to recommend it.
  Assistant: I can't see your bookings. Do you remember the district?
  Maya: Found it: Casa Azul in Alfama, the one with the roof terrace.
