# How make_supermarket.py turns the shop's codes into readable names.

# Abbreviations and misspellings, word by word.
words: {
  frzn: frozen, frz: frozen, fre: fresh, sft: soft, drnk: drink, drnks: drinks, btl: bottle, sngl: single, sgl: single,
  srv: serve, sv: serve, ss: single-serve, dnrs: dinners, dnr: dinner, rts: ready-to-serve, sw: sweet, gds: goods,
  pk: pack, pkg: packaged, pckgd: packaged, prepack: packaged, prpck: packaged, mlt: multi, mult: multi, wt: weight,
  refrig: refrigerated, refrgratd: refrigerated, refigerated: refrigerated, specilaty: specialty, choc: chocolate,
  chococlate: chocolate, chocol: chocolate, chocola: chocolate, misc: other, miscellaneous: other, veg: vegetable,
  fd: food, fds: foods, chix: chicken, frd: fried, saus: sausage, brd: breaded, grnd: ground, cnd: canned, jce: juice,
  conc: concentrate, mlk: milk, syrp: syrup, pwdr: powder, pwdrs: powders, mxs: mixes, mnrl: mineral, flvrd: flavored,
  prem: premium, cke: cake, pickld: pickled, pnch: punch, oj: orange juice, containr: containers, cooki: cookies,
  cleane: cleaners, occas: occasions, mustar: mustard, sandwic: sandwiches, porton: portions, sal: salad, dps: dips,
  marinad: marinades, combin: combination, linaments: liniments, preportnd: portioned, instore: store,
  gm: and general goods, hbc: care, iqf: frozen, rw: by weight, tort: tortilla, crmd: creamed, whl: whole,
  pnt: peanut, btr: butter, sald: salad, drsng: dressing, sndwch: sandwich, sprd: spread, bn: beans, brkfst: breakfast,
  whlsm: wholesome, snks: snacks, tiss: tissues, prod: products, bbq: BBQ, tv: TV, carb: carbonated, ntn: nutrition,
  disposible: disposable, sherbts: sherbets, crystl: crystal, mx: mix, sec: section, rst: roast, wmn: women,
  catfd: cat food, dogfd: dog food, sup: super, mexican: Mexican, italian: Italian, french: French, english: English,
  jhook: peg rack, dxm: dextromethorphan, pse: pseudoephedrine, hydrocortizone: hydrocortisone, chs: cheese, dsh: dish,
  sect: sections, flvr: flavored, flav: flavored, mnr: mineral, iws: individually wrapped, loave: loaf, cntrl: control,
  liqs: drinks, protien: protein, reg: regular, swe: sweetener, swee: sweetener, swt: sweet, unswe: unsweetened,
  decaffinated: decaffeinated, liq: liquor, cleang: cleaning, cracke: crackers, jui: juice, juic: juice, cig: cigarette,
  seaso: seasonings, cilanto: cilantro, lss: less, thn: than, ppk: packaged, prslc: sliced, preslc: sliced,
  preslcd: sliced, deod: deodorant, supplemen: supplements, wtr: water, gngr: ginger, additi: additives,
  cndles: candles, retl: retail, accss: accessories, horser: horseradish, pkgd: packaged, pican: picante,
  undergarmen: undergarments, bev: beverages, shlfsh: shellfish, beerale: beer, flo: flour, fem: feminine,
  hygn: hygiene, rtd: ready-to-drink, elstc: elastic, bndges: bandages, suprt: support, produc: products,
  ranier: Rainier, accessiores: accessories, qsr: takeaway, dipilatories: depilatories, sug: sugar, marin: marinades,
  womens: women's, mens: men's, childrens: children's, japanese: Japanese, thai: Thai, american: American,
  australian: Australian, nz: New Zealand, anjou: Anjou, bartlett: Bartlett, fuji: Fuji, covergirl: CoverGirl,
  maybelline: Maybelline, revlon: Revlon, loreal: L'Oréal, almay: Almay, dvd: DVD, spf: SPF, saranetc: Saran etc,
  crabetc: crab etc, smi: semi, ltr: lighter, ingred: ingredients, merch: merchandise, minwtr: mineral water,
  swin: swim, suade: suede,
}

# A type made of these words alone says nothing without its category.
vague: [
  premium, traditional, economy, mainstream, value, super, regular, standard, basic, popular, natural, organic, fresh,
  dry, red, white, other, all, variety, pack, specialty, kosher, flavored, better, for, you, adult, kids, treats,
  decor, kits, blends, pantry, furniture, entrees, meat, included, seasonal, beef, pork, poultry, chicken, turkey,
  frozen, smoked, cooked, pre, fully, whole, bulk, liquid, single, serve, accessories, baking, dips, candy, juice,
  novelty, outdoor, indoor, everyday, supplies, general, mix, mixes, snacks, sauces, spray, powder, bags, gel,
]

# Categories whose types always need them. The type goes in the braces.
categories:
  ICE CREAM/MILK/SHERBTS: "Ice cream, {}"
  FRZN NOVELTIES/WTR ICE: "Frozen treats, {}"
  BEEF: "Beef, {}"
  PORK: "Pork, {}"
  BACON: "Bacon, {}"
  HOT DOGS: "Hot dogs, {}"
  LUNCHMEAT: "Lunch meat, {}"
  DINNER SAUSAGE: "Sausage, {}"
  BREAKFAST SAUSAGE/SANDWICHES: "Breakfast sausage, {}"
  SALAD MIX: "Salad mix, {}"
  FROZEN PIZZA: "Frozen {}"
  VEGETABLES - SHELF STABLE: "Canned {}"
  FRUIT - SHELF STABLE: "Canned {}"
  SEAFOOD - SHELF STABLE: "Canned {}"
  MAKEUP AND TREATMENT: "Makeup, {}"
  CHRISTMAS  SEASONAL: "Christmas {}"
  HALLOWEEN: "Halloween {}"
  EASTER: "Easter {}"
  VALENTINE: "Valentine {}"

# Common types that no rule makes readable.
types:
  FLUID MILK WHITE ONLY: milk
  SOFT DRINKS 12/18&15PK CAN CAR: soft drinks, 12 to 18 cans
  SOFT DRINKS 20PK&24PK CAN CARB: soft drinks, 20 to 24 cans
  SOFT DRINKS 6PK/4PK CAN CARB (: soft drinks, 4 to 6 cans
  SFT DRNK 2 LITER BTL CARB INCL: soft drinks, 2 liters
  SFT DRNK SNGL SRV BTL CARB (EX: soft drinks, single bottle
  SFT DRNK MLT-PK BTL CARB (EXCP: soft drinks, pack of bottles
  SOFT DRINK BOTTLE NON-CARB (EX: still drinks, bottle
  SOFT DRINKS CAN NON-CARB (EXCE: still drinks, can
  MAINSTREAM WHITE BREAD: white bread
  MAINSTREAM WHEAT/MULTIGRAIN BR: wheat and multigrain bread
  CANDY BARS (SINGLES)(INCLUDING: candy bars
  POURABLE SALAD DRESSINGS: salad dressing
  DAIRY CASE 100% PURE JUICE - O: orange juice
  DAIRY CASE 100% PURE JUICE OTH: chilled juice, other
  DAIRY CASE JUICE DRNK UNDER 10: chilled juice drinks
  DAIRY CASE CITRUS PNCH/OJ SUBS: citrus punch
  DAIRY CASE TEA WITH SUGAR OR S: chilled sweet tea
  SEMI-SOLID SALAD DRESSING MAY: mayonnaise
  IWS SINGLE CHEESE: cheese singles
  BEERALEMALT LIQUORS: beer and ale
  YOGURT NOT MULTI-PACKS: yogurt
  CATSUP: ketchup
  SOUR CREAMS: sour cream
  PRIMAL: primal cuts
  ENHANCED: seasoned cuts
  NON-CRBNTD DRNKING/MNERAL WATE: still water
  NON-CARB FLVRD DRNKNG/MNRL WAT: flavored water
  "BEANS GREEN: FS/WHL/CUT": green beans
  MEXICAN SAUCESSALSAPICANTEE: salsa and picante
  MEXICAN SOFT TORTILLAS AND WRA: tortillas and wraps
  "RTS SOUP: CHUNKY/HOMESTYLE ET": chunky soup
  SW GDS:DONUTS: donuts
  "SW GDS: SW ROLLS/DAN": sweet rolls and Danish
  SW GDS:COFFEE CAKES: coffee cakes
  BUTTER SPRAY CRACKER (RITZ/CLU: butter crackers
  CARDS EVERYDAY: greeting cards
  CARDS SEASONAL: greeting cards, seasonal
  FRZN BREADED PREPARED CHICK: frozen breaded chicken
  NATURAL CHEESE EXACT WT CHUNKS: cheese, block
  NATURAL CHEESE EXACT WT SLICES: cheese, sliced
  SS ECONOMY ENTREES/DINNERS ALL: frozen dinners, economy
  FRZN MULTI SERVE ENTREES ALL: frozen dinners, family size
  FRZN SS PREMIUM ENTREES/DNRS/T: frozen dinners, premium T
  FRZN SS PREMIUM ENTREES/DNRS/N: frozen dinners, premium N
  "MEAT: TURKEY BULK": deli turkey
  MEAT:HAM BULK: deli ham
  "MEAT: BEEF BULK": deli beef
  "MEAT: SAUS DRY BULK": deli dry sausage
  "MEAT: LUNCHMEAT BULK": deli lunch meat
  "CHEESE: NATURAL BULK": deli cheese
  "CHEESE: PROCESSED BULK": deli cheese, processed
  ORANGES NAVELS ALL: navel oranges
  STICKS/ENROBED: on a stick
  FACIAL TISSUE & PAPER HANDKE: facial tissues
  GARBAGE KITCHEN COMPACTOR BA: kitchen garbage bags
  BREAST - BONELESS(IQF): frozen chicken breast
  WINGS (IQF): frozen chicken wings
  GRND/PATTY - FROZEN: frozen patties
  SGL SV/VEND MACH SNACKS CHIP/P: chips, single bag
  PLSTC CTLRYTBLCLTHSTTHPKSST: plastic cutlery and tablecloths
  MALTED MLK/SYRUP/PWDRS (EGGNOG: malted milk and syrups
  FEM. HYGN.NAPKINS: sanitary pads
  FEM. HYGN. TAMPONS: tampons
  STEAK & WORCHESTER SAUCE: steak and Worcestershire sauce
  FRZN BOXED VEGETABLES- VALUE A: frozen boxed vegetables, prepared
  FRZN BAGGED VEGETABLES- VALUE: frozen bagged vegetables, prepared
  FRZN BRD STICK/PORTON: fish sticks
  FRZN TATER TOTS/OTHER EXTRUDED: frozen tater tots
  INSIDE FROST BULBS: light bulbs
  ORAL HYGIENE BRUSHES: toothbrushes
  VINEGAR ALL-EXCEPT WINE/RIC: vinegar
  TABLE SALT POPCORN SALTICE C: salt
  COUGH SYRP/LOZNG-DRP/XPCTRNT: cough syrup and drops
  "PREP FD: SIDE DISHES (HOT)": hot side dishes
  "CHIX: ROTISSERIE (HOT)": rotisserie chicken
  CHIX:FRD 8PC/CUT UP (HOT): fried chicken
  SEAFOOD-FRZ-IQF RAW SHRIMP RW: frozen raw shrimp
  SEAFOOD-FRZ-RAW FILLETS: frozen fish fillets
  MUSHROOMS W/WHOLE PKG: white mushrooms, whole
  WOMEN S GENERAL-MAGAZINE: women's magazines
  CHILDREN S ACTIVITY: children's activities
  SANDWICH SAUCE HORSERADISH SA: horseradish and sandwich sauce
  REFRIGERATED COOKIES-BREAK N B: cookie dough, break and bake
  REFRIGERATED COOKIES-CHUB: cookie dough, roll
  FROZEN CAKES/ALL TYPES INCLUDI: frozen cakes
  INSTANT COFFEE FLAVORED NO SWE: instant coffee, flavored
  ASEPTIC PACK JUICE AND DRINKS: juice boxes
  ADULT ANALGESICS: pain relievers
  SOLID/STK DEODORANTS: stick deodorants
  "DRY BEANS/PEAS/BARLEY: BAG & B": dry beans, peas and barley
  "NON-CARB WATER FLVR - DRNK/MNR": flavored still water
  COTTON COTTON SWABS: cotton swabs
  AIR CARE - CONTINUOUS - NON EL: air fresheners, not electric
  SEAFOOD-FRE-NON RW-ALL: fresh seafood, packaged
  SEAFOOD-FRZ-RW-ALL: frozen seafood by weight
  SEAFOOD-FRE-RAW FINFISH-OTHER: fresh fish, other
  SEAFOOD-FRE-SALMON: fresh salmon
