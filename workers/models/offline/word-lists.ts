/** Each line is a group of everyday English and Korean words that are treated as synonyms. */
export const SYNONYMS = `
add plus sum addition total 더하기 더해 더하 더한 더하면 덧셈 합 합계 플러스
subtract minus sub subtraction difference 빼기 빼 빼면 뺀 뺄셈 마이너스
multiply times mul product multiplication multiplied 곱하기 곱해 곱하 곱한 곱하면 곱 곱셈
divide div quotient division divided 나누기 나눠 나누 나눈 나누면 나눗셈
power pow exponent 제곱 거듭제곱
modulo mod remainder 나머지
calculate compute arithmetic math 계산 연산
list browse 목록 리스트 나열
search find lookup query 검색 찾아 찾기
read fetch open 읽어 읽기 가져와 열어 조회
create make new 만들어 생성 작성
update edit change modify 수정 변경 바꿔
delete remove 삭제 지워 제거
send post 보내 전송
save store write 저장
recommend suggest recommendation 추천 골라
translate 번역
convert 변환 환산
summarize summary 요약
echo repeat 따라 반복
random 무작위 랜덤 아무거나
weather forecast 날씨 예보 기상
temperature 기온 온도
time clock 시간 시각
date day 날짜
calendar schedule event 일정 달력
city location place 도시 위치 장소
map route directions 지도 경로 길찾기
news article 뉴스 기사
price cost 가격 시세
stock 주식 주가
currency exchange 환율 통화
image picture photo 이미지 사진 그림
movie film 영화
animation anime cartoon 애니메이션 애니 만화
music song 음악 노래
book 책 도서
restaurant food 식당 맛집 음식
file document 파일 문서
folder directory 폴더 디렉터리
message 메시지 문자
email mail 이메일 메일
note memo 메모 노트
task todo 할일 작업
user account 사용자 계정
issue bug 이슈 버그
repository repo 저장소
table 테이블 표
`;

/** Words that only phrase a request. They are ignored, along with the stop words that search ignores. */
export const REQUEST_WORDS = `
may much many tell give show get want need like use using let know
알려 보여 뭐 무엇 무슨 어떤 어떻게 얼마 몇 있어 있니 있나 나 내 저 제 거 하나
`;

/** Endings of spoken Korean. They are stripped, along with the particles that search strips. */
export const SPOKEN_ENDINGS = "해줄래 해봐 주세요 줄래 줘요 줘 인가요 일까요 일까 이에요 예요 이야 한테";
