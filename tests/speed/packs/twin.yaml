# The same as `support_refund`.
instructions: You work at the support desk of a furniture shop.
apps:
  Desk:
    class: SupportDesk
    state:
      refunds: []
      orders:
        "1042": {email: ada@example.org, status: delivered, days_since_delivery: 6, address: 3 MILL LANE, items: {lamp: 40.0, rug: 85.5, stool: 29.0}}
        "0977": {email: ada@example.org, status: delivered, days_since_delivery: 74, address: 3 MILL LANE, items: {armchair: 310.0}}
        "1108": {email: ada@example.org, status: pending, days_since_delivery: null, address: 3 MILL LANE, items: {bookcase: 120.0}}
user:
  wants: My lamp and my rug came damaged. I want my money back.
  who_is: Ada, who is polite and brief.
  knows:
    - {cues: [email, e-mail], says: My email is ada@example.org.}
    - {cues: [which order, order id, order number], says: It is order 1042.}
oracle:
  - {id: ask, say: 'What is your email address?', depends_on: []}
  - {id: find, call: find_orders, args: {email: ada@example.org}, depends_on: [ask]}
  - {id: offer, say: 'Shall I refund the lamp and the rug?', depends_on: [find]}
  - {call: refund_items, args: {order_id: 1042, items: [lamp, rug]}, depends_on: [offer]}
  - say: I have refunded $125.50.
success:
  must_answer: {kind: money, value: "125.50", beside: ["40", "85.50"]}
