# The senses of abbreviations. The first that fits is taken, and if none does, the model's choice stands.
#
# `before` and `after` are regular expressions over whole segments with a space between each two: up to four
# before the abbreviation, and four after it and its full stop. `tag` is one for the start of the next word's tag.
# NUMBER, ROMAN, CAPITAL (a word that starts with one) and LETTER (a small one) each stand for a segment.

# Law and citations
al: [{lemma: al, before: et}]
art: [{lemma: artysta, after: 'mal|rzeźb|graf|plast|fot'}]
c: [{lemma: cywilny, before: 'k \.( p \.)?'}]
cyt: [cytowany]
dz: [{lemma: dziennik, after: 'U|u|Urz|Ust'}, {lemma: działka, after: 'nr|ew|ewid'}]
h: [{lemma: handlowy, before: 'k \.( s \.)?'}]
jedn: [{lemma: jednolity, before: 'tekst|t \.'}]
k:
  - {lemma: karny, before: 'k \.( [kp] \.)?'}
  - {lemma: kodeks, after: '[chkprsw] \.'}
  - {lemma: karta, after: NUMBER}
  - {lemma: koło, after: CAPITAL}
lit: [{lemma: litera, after: 'LETTER|[A-Z]'}, {lemma: litewski, before: '[(,;]|z', after: '[^\d\W]\S*'}]
nast: [następny]
par: [{lemma: paragraf, after: NUMBER}, {lemma: parafia, after: 'św|pw|CAPITAL'}]
por:
  - {lemma: porównaj, after: 'art|np|też|także|m\.in|wyrok|rozdz|s|rys|tab'}
  - {lemma: porównaj, before: '[(\[]'}
  - {lemma: porucznik, before: '[a-ząćęłńóśźż]+', after: CAPITAL}
pp: [{lemma: strony, after: NUMBER}]
późn: [późniejszy]
przyp: [przypis]
red: [{lemma: redakcja, before: 'pod|przyp \.|od'}]
rozp: [rozporządzenie]
sygn: [sygnatura]
t:
  - {lemma: tekst, after: 'j|jedn'}
  - {lemma: tom, after: 'NUMBER|ROMAN'}
  - {lemma: tona, before: NUMBER}
tłum: [{lemma: tłumaczenie, before: '[(,]|w'}]
urz: [urzędowy]
ust: [{lemma: ustawa, before: 'Dz \.'}]
ww: [wyżej_wymieniony]
wyd: [{lemma: wydanie, after: 'NUMBER|ROMAN'}, {lemma: wydawnictwo, after: CAPITAL}]
zał: [{lemma: założony, after: '\d{4}|w|przez'}, {lemma: załącznik, after: 'nr|NUMBER'}]
zm:
  - {lemma: zmiana, before: 'ze?|(późn|pózn|póź|poźn) \.|późniejszymi|ost \.'}
  - {lemma: zmiana, after: '(: )?Dz'}

# Times and measures
dł: [długość]
dol: [{lemma: dolar, before: NUMBER}, {lemma: dolina, after: CAPITAL}]
e: [{lemma: era, before: 'n \.'}]
g: [{lemma: godzina, after: '\d\d?([.:]\d\d)?', before: 'o|od|do|ok \.'}, {lemma: gram, before: NUMBER}]
gr: [{lemma: grosz, before: NUMBER}, {lemma: grecki, before: '[(;]|z'}]
ha: [{lemma: hektar, before: NUMBER}]
kw: [{lemma: kwadratowy, before: '[ck]?m( \.)?'}, {lemma: kwartał, before: 'ROMAN|[1-4]'}]
l: [{lemma: lata, before: '\( NUMBER', after: '\)'}, {lemma: lata, before: 'w|z|od|do', after: NUMBER}]
m:
  - {lemma: między, after: in}
  - {lemma: miasto, after: st}
  - {lemma: morze, before: 'n \. p \.'}
  - {lemma: mieszkanie, before: '(ul \.|CAPITAL) (\S+ )?NUMBER', after: '\d+'}
  - {lemma: metr, before: NUMBER}
min:
  - {lemma: minuta, before: NUMBER}
  - {lemma: minimum, after: NUMBER}
  - {lemma: minister, after: 'CAPITAL'}
mkw: [metr_kwadratowy]
n: [{lemma: nasz, after: e}, {lemma: nad, after: 'p|CAPITAL'}, {lemma: następny, before: i}]
obj: [objętość]
os: [{lemma: osoba, before: 'NUMBER|/|za'}, {lemma: osiedle, after: CAPITAL}]
poj: [{lemma: pojedynczy, before: 'l \.'}, pojemność]
pow:
  - {lemma: powierzchnia, before: o}
  - {lemma: powierzchnia, after: 'NUMBER|ok|użytk\S*|całk\S*'}
  - {lemma: powiat, after: '\S+[sc]ki(m|ego)?'}
r: [{lemma: rok, before: 'NUMBER|ub \.'}, {lemma: rok, after: 'NUMBER|ż'}]
st:
  - {lemma: stołeczny, before: 'm \.'}
  - {lemma: stopień, before: 'NUMBER|ROMAN'}
  - {lemma: starszy, after: '(sierż|szer|asp|chor|kpr|post|bryg|insp|ogn|wykł|spec|mar|str)\S*'}
w:
  - {lemma: wiek, before: 'ROMAN|[12]?\d( \.)?'}
  - {lemma: wiek, after: ROMAN}
wys: [wysokość]
ż: [{lemma: życie, before: 'r \.'}]

# People and places
b: [{lemma: bardzo, tag: 'adv|adj'}, {lemma: były, tag: subst}]
hab: [{lemma: habilitowany, before: 'dr( \.)?|dr\S+|doktor\S*'}]
j: [{lemma: jednolity, before: 't \.'}, {lemma: język, after: '\S+[sc]ki(m|ego)?|ang|pol|niem'}]
jr: [{lemma: junior, before: 'CAPITAL( ,)?', after: '\D\S*|'}]
ks: [{lemma: księga, after: 'NUMBER|ROMAN(?! \.)'}]
o:
  - {lemma: ograniczony, before: z, after: o}
  - {lemma: odpowiedzialność, before: 'z o \.'}
  - {lemma: obowiązek, before: 'p \.'}
p:
  - {lemma: przed, after: 'n \. e|Chr'}
  - {lemma: poziom, before: 'n \.', after: m}
  - {lemma: pełniący, after: 'o \.'}
  - {lemma: postępowanie, before: 'k \.', after: '[ack] \.'}
  - {lemma: praca, before: 'k \.'}
  - {lemma: piętro, before: 'ROMAN|na NUMBER'}
  - {lemma: punkt, after: NUMBER}
  - {lemma: pani, after: 'CAPITAL|dr|doktor\S*|prof\S*', tag: 'subst:sg:\w+:f'}
  - {lemma: pan, after: 'CAPITAL|dr|doktor\S*|prof\S*'}
  - p
pt: [{lemma: piątek, before: '[-–]'}, {lemma: punkt, after: NUMBER}, pod_tytułem]
podkom: [podkomisarz]
ps: [{lemma: pseudonim, before: '(CAPITAL|o)( [,(])?', after: '[„"]|CAPITAL'}, {lemma: post_scriptum, after: '\D\S*'}]
PS: [{lemma: post_scriptum, after: '\D\S*'}]
s:
  - {lemma: spółka, before: 'k \.', after: h}
  - {lemma: strona, after: NUMBER}
  - {lemma: siostra, after: CAPITAL, tag: 'subst:sg:\w+:f'}
  - {lemma: syn, before: 'CAPITAL( ,)?', after: CAPITAL, tag: 'subst:sg:\w+:m1'}
sp: [{lemma: spółka, after: 'z|j|k|c|p'}]
właśc: [właściwie]

# Languages
czes: [czeski]
dosł: [dosłownie]
franc: [francuski]
hebr: [hebrajski]
hiszp: [hiszpański]
jap: [japoński]
niem: [niemiecki]
ukr: [ukraiński]
węg: [węgierski]
